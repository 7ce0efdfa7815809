description: Cora's held-out citations. ERM runs with CVG's BatchNorm too, so that the two can be told apart.
datasets: [cora-links]
methods: [erm, erm-batch-norm, cvg]
seeds: 3
model: {backbone: gcn, layers: 2, width: 64, readout: root, batch_norm: false, word_dropout: 0.5}
training: {epochs: 5, batch_size: 64, lr: 0.003}
method_settings:
  cvg: {model: {batch_norm: true}} # as in `cora`
