description: Random, inferred and oracle environments, on a third of the most biased SP-Motif.
datasets: [spmotif-small]
methods: [erm, irm, irm-inferred, irm-oracle, vrex, vrex-inferred, vrex-oracle,
  groupdro, groupdro-inferred, groupdro-oracle, gil, gil-inferred]
seeds: [0, 1, 2]
model: {backbone: leconv, layers: 4, width: 64}
training: {epochs: 15}
report: {analyses: [shift]}
