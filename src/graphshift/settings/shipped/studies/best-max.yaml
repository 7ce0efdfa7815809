description: CVG at its best, and without either of its loss terms, against rivals with equal tuning. With a max readout.
datasets: [spmotif-0.9]
methods: [erm, erm-ogb-gcn, gsat, ciga, cvg, cvg-no-r, cvg-no-g]
seeds: 5
model: {backbone: leconv, layers: 4, width: 64, readout: max} # validation cannot choose the readout: see `best-mean`
training: {epochs: 20}
method_settings:
  gsat: {decay_epochs: 3} # so that its schedule ends within the budget in every trial
tuning: {trials: 8}
report: {reference: cvg}
