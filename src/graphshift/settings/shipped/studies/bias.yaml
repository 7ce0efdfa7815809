description: Score against bias, on SP-Motif and SP-Motif-Cor (the paper's Fig. 4).
datasets: [spmotif-balanced, spmotif-0.5, spmotif-0.7, spmotif-0.9,
  spmotif-cor-balanced, spmotif-cor-0.5, spmotif-cor-0.7, spmotif-cor-0.9]
methods: [erm, erm-ogb-gcn, ciga, cvg, cvg-no-r, cvg-no-g]
seeds: 5
model: {backbone: leconv, layers: 4, width: 64} # the network and budget of `quick`
training: {epochs: 20}
report: {analyses: [bias], reference: cvg}
