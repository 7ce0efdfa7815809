description: CVG against ERM on all 41,127 molecules of Molhiv.
datasets: [molhiv]
methods: [erm, cvg]
seeds: [0, 1]
model: {backbone: gin, layers: 3, width: 64}
training: {epochs: 20, sampling: class-balanced} # a third of plain batches would hold no active molecule
