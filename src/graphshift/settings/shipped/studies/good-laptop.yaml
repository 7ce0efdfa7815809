description: Twelve methods on GOOD's two most used splits, with its network at a width of 64.
datasets: [good-motif-basis-covariate, good-hiv-scaffold-covariate]
methods: [erm, dann, coral, mixup, gsat, ciga, leci, gala, grea, imold, prune-edges, cvg]
seeds: 3
model: {backbone: good-gin, layers: 3, width: 64, dropout: 0.5, head: linear}
training: {epochs: 25}
method_settings:
  gsat: {decay_epochs: 5} # its schedule ends within the first half
  leci: {decay_epochs: 7} # the same share of the run as 60 of 200
  prune-edges: {plain_epochs: 5} # as long as GALA's assistant
per_dataset:
  good-hiv: {model: {virtual_node: true}}
report: {quoted: true}
