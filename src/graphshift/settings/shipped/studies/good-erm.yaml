description: Plain training on GOOD's own network, for fewer epochs. It checks our data and loop against the leaderboard.
datasets: [good-motif-basis-concept, good-hiv-scaffold-covariate]
methods: [erm]
seeds: 3
model: {backbone: good-gin, layers: 3, width: 300, dropout: 0.5, head: linear}
per_dataset:
  good-motif: {training: {epochs: 30}}
  good-hiv: {training: {epochs: 20}, model: {virtual_node: true}}
report: {quoted: true}
