description: GOOD's Motif and HIV benchmarks, with its network, epochs and schedule. 1,280 runs; meant for a cluster.
datasets: [good-motif-basis-covariate, good-motif-basis-concept, good-motif-size-covariate, good-motif-size-concept,
  good-hiv-scaffold-covariate, good-hiv-scaffold-concept, good-hiv-size-covariate, good-hiv-size-concept]
methods: [erm, irm, vrex, groupdro, dann, coral, mixup, dir, gsat, ciga, leci, gala, grea, imold, prune-edges, cvg]
seeds: 10
model: {backbone: good-gin, layers: 3, width: 300, dropout: 0.5, head: linear}
training: {epochs: 200, schedule: steps, decay_after: [150]}
method_settings:
  gala: {assistant_epochs: 20}
  prune-edges: {plain_epochs: 10}
per_dataset:
  good-hiv:
    model: {virtual_node: true}
    method_settings: {erm: {training: {epochs: 300}}} # as in GOOD
  good-hiv-size-covariate:
    method_settings: {erm: {training: {epochs: 200}}}
report: {quoted: true}
