description: A GCN and CVG on the topics of Cora's papers, with the public split.
datasets: [cora]
methods: [erm, cvg]
seeds: 5
model: {backbone: gcn, layers: 2, width: 256, readout: root, batch_norm: false, word_dropout: 0.9}
training: {epochs: 100, batch_size: 140, lr: 0.002, patience: 20}
method_settings:
  cvg: {model: {batch_norm: true}} # on cora's validation nodes this helps CVG, and hurts ERM
