description: Whether validating on the largest training graphs chooses a better readout than the usual validation does.
datasets: [spmotif-balanced, largest-balanced, spmotif-0.9, largest-0.9]
methods: [erm, erm-sum, erm-max]
seeds: 5
model: {backbone: leconv, layers: 4, width: 64} # the network and budget of `quick`
training: {epochs: 20}
