description: The three recurrent backbones on the treebank's sentences, with word vectors learnt from scratch.
datasets: [sst-trees]
methods: [child-sum, n-ary, graph-lstm]
seeds: 3
model: {layers: 1, width: 48, readout: root, batch_norm: false, word_dropout: 0.3}
training: {epochs: 4, batch_size: 64, lr: 0.003}
report: {reference: n-ary}
