description: Four methods with six trials each, chosen on validation and then run on every seed.
datasets: [spmotif-small]
methods: [erm, vrex, gsat, cvg]
seeds: [0, 1, 2]
model: {backbone: leconv, layers: 4, width: 64}
training: {epochs: 12}
method_settings:
  gsat: {decay_epochs: 2}
tuning: {trials: 6, seed: 0}
