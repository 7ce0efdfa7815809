description: One configuration for every SP-Motif column, designed knowing the kind of shift, and each ingredient removed.
datasets: [spmotif-balanced, spmotif-0.5, spmotif-0.7, spmotif-0.9]
methods: [recipe, recipe-no-cycles, recipe-mean, recipe-deep, recipe-no-decay, recipe-no-dropout,
  cvg-recipe, cvg-recipe-no-decay, erm]
seeds: 5
model: {backbone: leconv, layers: 4, width: 64} # the network and budget of `quick`
training: {epochs: 20}
