description: What each step buys, from a network that sees no edge to a GCN with edge features.
datasets: [cora, molhiv-quarter]
methods: [node-only, neighbours-only, self-loops, mean, symmetric, edge-features]
seeds: 3
per_dataset:
  cora:
    model: {layers: 2, width: 128, readout: root, batch_norm: false, word_dropout: 0.9}
    training: {epochs: 30, batch_size: 140, lr: 0.003}
  molhiv:
    training: {epochs: 8, batch_size: 64, sampling: class-balanced}
report: {reference: symmetric}
