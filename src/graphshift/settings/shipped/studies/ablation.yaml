description: CVG without variational generation (V), without regularisation (R), and without both (the paper's Fig. 6).
datasets: [spmotif-balanced, spmotif-0.5, spmotif-0.7, spmotif-0.9]
methods: [cvg, cvg-no-v, cvg-no-r, cvg-no-vr]
seeds: 5
model: {backbone: leconv, layers: 4, width: 64} # the network and budget of `quick`
training: {epochs: 20}
report: {analyses: [ablation]}
