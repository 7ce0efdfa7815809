description: The seven columns of the CVG paper in about ten core-hours. Five methods on each, and all fourteen on two.
datasets: [spmotif-balanced, spmotif-0.5, spmotif-0.7, spmotif-0.9, mnist75sp, graph-sst2, molhiv]
methods: [erm, gsat, dir, ciga, cvg]
seeds: 3
per_dataset: # epochs are what fits about four minutes a run; GSAT's schedule ends halfway through them
  spmotif:
    model: {backbone: leconv, layers: 4, width: 64}
    training: {epochs: 40}
    more_methods: [erm-ogb-gcn] # CIGA's network
  spmotif-0.9:
    more_methods: [erm, attention, asap, topk, gib, gsn, gsat, irm, groupdro, vrex, dir, gil, ciga, cvg]
  mnist75sp:
    model: {backbone: graphconv, layers: 2, readout: max}
    training: {epochs: 12}
    method_settings: {gsat: {decay_epochs: 3}}
  graph-sst2:
    model: {backbone: arma, layers: 2, batch_norm: false}
    training: {epochs: 16}
    method_settings: {gsat: {decay_epochs: 4}}
  molhiv:
    more_methods: [erm, attention, asap, topk, gib, gsn, gsat, irm, groupdro, vrex, dir, gil, ciga, cvg]
    training: {epochs: 12, sampling: class-balanced}
    method_settings: {gsat: {decay_epochs: 3}}
