description: All fourteen methods, and ERM on CIGA's network, on a third of the most biased SP-Motif.
datasets: [spmotif-small]
methods: [erm, attention, asap, topk, gib, gsn, gsat, irm, groupdro, vrex, dir, gil, ciga, cvg, erm-ogb-gcn]
seeds: [0, 1, 2]
model: {backbone: leconv, layers: 4, width: 64}
training: {epochs: 20}
method_settings:
  gsat: {decay_epochs: 3} # so that its schedule ends well within the budget
