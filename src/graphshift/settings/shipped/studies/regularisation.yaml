description: The weight of CVG's regularisation against the size of its generated graphs (the paper's Fig. 5).
datasets: [spmotif-0.5]
methods: [cvg-sizes]
seeds: 5
model: {backbone: leconv, layers: 4, width: 64} # the network and budget of `quick`
training: {epochs: 20}
report: {analyses: [grid], reference: cvg-n5-r1}
