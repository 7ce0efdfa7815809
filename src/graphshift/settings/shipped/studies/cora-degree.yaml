description: The same two, trained on Cora's well-linked papers and tested on those with one or two links.
datasets: [cora-degree]
methods: [erm, cvg]
seeds: 3
model: {backbone: gcn, layers: 2, width: 64, readout: root, batch_norm: false, word_dropout: 0.5}
training: {epochs: 15, batch_size: 64, lr: 0.003}
method_settings:
  cvg: {model: {batch_norm: true}} # as in `cora`
