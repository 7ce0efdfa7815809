description: ERM, CVG and a random forest on seven smaller sets of molecules, three of them with several end points.
datasets: [esol, freesolv, lipophilicity, tox21, sider, clintox, drugood-ec50-assay]
methods: [erm, cvg, forest]
seeds: 3
model: {backbone: gin, layers: 3, width: 64}
training: {epochs: 40}
