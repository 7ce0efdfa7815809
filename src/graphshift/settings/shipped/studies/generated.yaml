description: The graphs that CVG generates, their edge counts and their degrees (the paper's Fig. 7, Tables 2 and 3).
datasets: [spmotif-0.5]
methods: [cvg, cvg-no-g, cvg-no-r, cvg-n10-r1, cvg-n10-no-g, cvg-n10-no-r]
seeds: 5
model: {backbone: leconv, layers: 4, width: 64} # the network and budget of `quick`
training: {epochs: 20}
report: {analyses: [generated]}
