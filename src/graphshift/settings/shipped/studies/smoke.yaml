description: Only shows that the pipeline works; its scores mean nothing.
datasets: [spmotif-tiny]
methods: [erm, cvg]
seeds: [0]
model: {backbone: leconv, layers: 2, width: 16}
training: {epochs: 2}
