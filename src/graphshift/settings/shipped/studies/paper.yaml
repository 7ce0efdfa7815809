description: The CVG paper's Table 1, with every cell run under one protocol. 980 runs; meant for a cluster.
datasets: [spmotif-balanced, spmotif-0.5, spmotif-0.7, spmotif-0.9, mnist75sp, graph-sst2, molhiv]
methods: [erm, attention, asap, topk, gib, gsn, gsat, irm, groupdro, vrex, dir, gil, ciga, cvg]
seeds: 10
training: {epochs: 500}
report: {quoted: true} # the paper's own figures, in a separate table
model: {width: 128, dropout: 0.1}
per_dataset: # widths and dropout are the CVG paper's; it takes the rest from DIR (Wu et al., 2022)
  spmotif: # but this is the encoder of CVG's code, since DIR's two layers without BatchNorm underfit
    model: &motif-network {backbone: leconv, layers: 4, width: 64, last_relu: true}
    method_settings: # CIGA shares it, with settings chosen on validation
      ciga: {model: *motif-network, selector_layers: 4, ratio: 0.6, alpha: 0.5}
  mnist75sp:
    model: {backbone: graphconv, layers: 2, readout: max}
  graph-sst2:
    model: {backbone: arma, layers: 2, batch_norm: false}
  molhiv:
    model: {backbone: gin, layers: 3, virtual_node: true}
