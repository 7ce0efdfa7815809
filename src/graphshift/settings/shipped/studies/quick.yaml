description: CVG against ERM on the most biased SP-Motif. A few minutes, and no network.
datasets: [spmotif-0.9]
methods: [erm, cvg]
seeds: [0, 1, 2]
model: {backbone: leconv, layers: 4, width: 64}
training: {epochs: 20}
