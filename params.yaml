# The study that `./run`, `snakemake` and `dvc repro` run. docs/settings.md explains every key.
study: quick

mlflow: true # copy each stage's record into MLflow while the workflow runs

# What every study starts from.
defaults:
  model: {backbone: gin, layers: 3, width: 64, readout: mean, batch_norm: true, dropout: 0.0, virtual_node: false}
  training: {epochs: 100, batch_size: 32, lr: 0.001, weight_decay: 0.0, patience: null, sampling: shuffled}

studies:
  quick:
    description: CVG against ERM on the most biased SP-Motif. A few minutes, and no network.
    datasets: [spmotif-0.9]
    methods: [erm, cvg]
    seeds: [0, 1, 2]
    model: &motif-network {backbone: leconv, layers: 4, width: 64}
    training: {epochs: 20}

  smoke:
    description: Only shows that the pipeline works; its scores mean nothing.
    datasets: [spmotif-tiny]
    methods: [erm, cvg]
    seeds: [0]
    model: {backbone: leconv, layers: 2, width: 16}
    training: {epochs: 2}

  molhiv:
    description: CVG against ERM on all 41,127 molecules of Molhiv.
    datasets: [molhiv]
    methods: [erm, cvg]
    seeds: [0, 1]
    model: {backbone: gin, layers: 3, width: 64}
    training: {epochs: 20, sampling: class-balanced} # a third of plain batches would hold no active molecule

  methods:
    description: All fourteen methods on a third of the most biased SP-Motif.
    datasets: [spmotif-small]
    methods: &all-methods [erm, attention, asap, topk, gib, gsn, gsat, irm, groupdro, vrex, dir, gil, ciga, cvg]
    seeds: [0, 1, 2]
    model: *motif-network
    training: {epochs: 20}
    method_settings:
      gsat: {decay_epochs: 3} # so that its schedule ends well within the budget

  laptop:
    description: The seven columns of the CVG paper in about ten core-hours. Five methods on each, and all fourteen on two.
    datasets: &table-columns [spmotif-balanced, spmotif-0.5, spmotif-0.7, spmotif-0.9, mnist75sp, graph-sst2, molhiv]
    methods: [erm, gsat, dir, ciga, cvg]
    seeds: 3
    per_dataset: # epochs are what fits about four minutes a run; GSAT's schedule ends halfway through them
      spmotif:
        model: *motif-network
        training: {epochs: 40}
      spmotif-0.9:
        more_methods: *all-methods
      mnist75sp:
        model: {backbone: graphconv, layers: 2, readout: max}
        training: {epochs: 12}
        method_settings: {gsat: {decay_epochs: 3}}
      graph-sst2:
        model: {backbone: arma, layers: 2, batch_norm: false}
        training: {epochs: 16}
        method_settings: {gsat: {decay_epochs: 4}}
      molhiv:
        more_methods: *all-methods
        training: {epochs: 12, sampling: class-balanced}
        method_settings: {gsat: {decay_epochs: 3}}

  paper:
    description: The CVG paper's Table 1, with every cell run under one protocol. 980 runs; meant for a cluster.
    datasets: *table-columns
    methods: *all-methods
    seeds: 10
    training: {epochs: 500}
    report: {quoted: true} # the paper's own figures, in a separate table
    model: {width: 128, dropout: 0.1}
    per_dataset: # widths and dropout are the CVG paper's; it takes the rest from DIR (Wu et al., 2022)
      spmotif:
        model: {backbone: leconv, layers: 2, width: 64, batch_norm: false}
      mnist75sp:
        model: {backbone: graphconv, layers: 2, readout: max}
      graph-sst2:
        model: {backbone: arma, layers: 2, batch_norm: false}
      molhiv:
        model: {backbone: gin, layers: 3, virtual_node: true}

  recipe:
    description: One configuration for every SP-Motif column, designed knowing the kind of shift, and each ingredient removed.
    datasets: &motif-columns [spmotif-balanced, spmotif-0.5, spmotif-0.7, spmotif-0.9]
    methods: [recipe, recipe-no-cycles, recipe-mean, recipe-deep, recipe-no-decay, recipe-no-dropout,
      cvg-recipe, cvg-recipe-no-decay, erm]
    <<: &analysis {seeds: 5, model: *motif-network, training: {epochs: 20}} # the network and budget of `quick`

  recipe-undirected:
    description: The recipe where edges run both ways, so that in-degrees no longer tell the motifs apart.
    datasets: [undirected-balanced, undirected-0.5, undirected-0.7, undirected-0.9]
    methods: [recipe, recipe-no-cycles]
    <<: *analysis

  recipe-molhiv:
    description: The recipe, and its cycle counts alone, on molecules, where nobody planted a motif.
    datasets: [molhiv]
    methods: [erm, erm-cycles, recipe, recipe-no-decay]
    seeds: 3
    training: {epochs: 10, sampling: class-balanced}

  readouts:
    description: Whether validating on the largest training graphs chooses a better readout than the usual validation does.
    datasets: [spmotif-balanced, largest-balanced, spmotif-0.9, largest-0.9]
    methods: [erm, erm-sum, erm-max]
    <<: *analysis

  environments:
    description: Random, inferred and oracle environments, on a third of the most biased SP-Motif.
    datasets: [spmotif-small]
    methods: [erm, irm, irm-inferred, irm-oracle, vrex, vrex-inferred, vrex-oracle,
      groupdro, groupdro-inferred, groupdro-oracle, gil, gil-inferred]
    seeds: [0, 1, 2]
    model: *motif-network
    training: {epochs: 15}
    report: {analyses: [shift]}

  tuned:
    description: Four methods with six trials each, chosen on validation and then run on every seed.
    datasets: [spmotif-small]
    methods: [erm, vrex, gsat, cvg]
    seeds: [0, 1, 2]
    model: *motif-network
    training: {epochs: 12}
    method_settings:
      gsat: {decay_epochs: 2}
    tuning: {trials: 6, seed: 0}

  # The CVG paper's analyses, with the network and budget of `quick`.
  bias:
    description: Score against bias, on SP-Motif and SP-Motif-Cor (the paper's Fig. 4).
    datasets: [spmotif-balanced, spmotif-0.5, spmotif-0.7, spmotif-0.9,
      spmotif-cor-balanced, spmotif-cor-0.5, spmotif-cor-0.7, spmotif-cor-0.9]
    methods: [erm, ciga, cvg, cvg-no-r, cvg-no-g]
    <<: *analysis
    report: {analyses: [bias]}

  regularisation:
    description: The weight of CVG's regularisation against the size of its generated graphs (the paper's Fig. 5).
    datasets: [spmotif-0.5]
    methods: [cvg-n3-r0.01, cvg-n3-r0.1, cvg-n3-r1, cvg-n3-r10,
      cvg-n5-r0.01, cvg-n5-r0.1, cvg-n5-r1, cvg-n5-r10,
      cvg-n10-r0.01, cvg-n10-r0.1, cvg-n10-r1, cvg-n10-r10,
      cvg-n20-r0.01, cvg-n20-r0.1, cvg-n20-r1, cvg-n20-r10]
    <<: *analysis
    report: {analyses: [grid], reference: cvg-n5-r1}

  ablation:
    description: CVG without variational generation (V), without regularisation (R), and without both (the paper's Fig. 6).
    datasets: *motif-columns
    methods: [cvg, cvg-no-v, cvg-no-r, cvg-no-vr]
    <<: *analysis
    report: {analyses: [ablation]}

  generated:
    description: The graphs that CVG generates, their edge counts and their degrees (the paper's Fig. 7, Tables 2 and 3).
    datasets: [spmotif-0.5]
    methods: [cvg, cvg-no-g, cvg-no-r, cvg-n10-r1, cvg-n10-no-g, cvg-n10-no-r]
    <<: *analysis
    report: {analyses: [generated]}

  # Node and edge tasks (docs/tasks.md).
  cora:
    description: A GCN and CVG on the topics of Cora's papers, with the public split.
    datasets: [cora]
    methods: [erm, cvg]
    seeds: 5
    model: {backbone: gcn, layers: 2, width: 256, readout: root, batch_norm: false, word_dropout: 0.9}
    training: {epochs: 100, batch_size: 140, lr: 0.002, patience: 20}
    method_settings: &cvg-on-cora
      cvg: {model: {batch_norm: true}} # on cora's validation nodes this helps CVG, and hurts ERM

  cora-degree:
    description: The same two, trained on Cora's well-linked papers and tested on those with one or two links.
    datasets: [cora-degree]
    methods: [erm, cvg]
    seeds: 3
    model: &citation-network {backbone: gcn, layers: 2, width: 64, readout: root, batch_norm: false, word_dropout: 0.5}
    training: {epochs: 15, batch_size: 64, lr: 0.003}
    method_settings: *cvg-on-cora

  cora-links:
    description: Cora's held-out citations. ERM runs with CVG's BatchNorm too, so that the two can be told apart.
    datasets: [cora-links]
    methods: [erm, erm-batch-norm, cvg]
    seeds: 3
    model: *citation-network
    training: {epochs: 5, batch_size: 64, lr: 0.003}
    method_settings: *cvg-on-cora

  # Backbones against each other (docs/backbones.md).
  ladder:
    description: What each step buys, from a network that sees no edge to a GCN with edge features.
    datasets: [cora, molhiv-quarter]
    methods: [node-only, neighbours-only, self-loops, mean, symmetric, edge-features]
    seeds: 3
    per_dataset:
      cora:
        model: {layers: 2, width: 128, readout: root, batch_norm: false, word_dropout: 0.9}
        training: {epochs: 30, batch_size: 140, lr: 0.003}
      molhiv:
        training: {epochs: 8, batch_size: 64, sampling: class-balanced}
    report: {reference: symmetric}

  trees:
    description: The three recurrent backbones on the treebank's sentences, with word vectors learnt from scratch.
    datasets: [sst-trees]
    methods: [child-sum, n-ary, graph-lstm]
    seeds: 3
    model: {layers: 1, width: 48, readout: root, batch_norm: false, word_dropout: 0.3}
    training: {epochs: 4, batch_size: 64, lr: 0.003}
    report: {reference: n-ary}

# A name with a `base` is a variant: the base, with some settings changed. docs/datasets.md lists the settings.
datasets:
  spmotif-balanced: {base: spmotif}
  spmotif-0.5: {base: spmotif, bias: 0.5}
  spmotif-0.7: {base: spmotif, bias: 0.7}
  spmotif-0.9: {base: spmotif, bias: 0.9}
  spmotif-cor-balanced: {base: spmotif-cor}
  spmotif-cor-0.5: {base: spmotif-cor, bias: 0.5}
  spmotif-cor-0.7: {base: spmotif-cor, bias: 0.7}
  spmotif-cor-0.9: {base: spmotif-cor, bias: 0.9}
  undirected-balanced: {base: spmotif-balanced, directed: false}
  undirected-0.5: {base: spmotif-0.5, directed: false}
  undirected-0.7: {base: spmotif-0.7, directed: false}
  undirected-0.9: {base: spmotif-0.9, directed: false}
  largest-balanced: {base: spmotif-balanced, split: {validate_on_largest: 0.2}}
  largest-0.9: {base: spmotif-0.9, split: {validate_on_largest: 0.2}}
  spmotif-released-0.9: {base: spmotif-0.9, preset: released}
  spmotif-small: {base: spmotif-0.9, split: {max_train: 3000, max_val: 1000, max_test: 2000}}
  spmotif-tiny: {base: spmotif-0.9, scale: 0.02}
  molhiv-quarter: {base: molhiv, split: {max_train: 8000}}
  cora-links: {max_neighbours: 10}

# docs/methods.md and docs/cvg.md list the settings. `per_dataset` names a data set, or the base of several.
methods:
  cvg:
    nodes: 5
    beta_r: 1.0
    beta_g: 1.0
    per_dataset:
      spmotif: &cvg-on-motifs {edge_prior: 0.7, classifier_width: 64}
      spmotif-cor: *cvg-on-motifs
  dir: &ratios # the share of each graph that is kept, as DIR's authors set it
    per_dataset:
      spmotif: {ratio: 0.25}
      spmotif-cor: {ratio: 0.25}
      mnist75sp: {ratio: 0.8}
      graph-sst2: {ratio: 0.6}
      molhiv: {ratio: 0.8}
  asap: *ratios
  topk: *ratios
  gil: *ratios
  ciga:
    per_dataset:
      spmotif: {ratio: 0.25, alpha: 4, beta: 2}
      spmotif-cor: {ratio: 0.25, alpha: 4, beta: 2}
      mnist75sp: {ratio: 0.8, alpha: 16, beta: 16}
      graph-sst2: {ratio: 0.8, alpha: 4, beta: 2}
      molhiv: {ratio: 0.8, alpha: 4, beta: 1}
  gsat:
    per_dataset:
      mnist75sp: {attend_to: nodes, decay_epochs: 30}
      molhiv: {attend_to: nodes, decay_epochs: 20}
  gsn:
    per_dataset:
      mnist75sp: {max_cycle: 4} # these graphs are dense
      graph-sst2: {max_cycle: 3, paths: true} # trees have no cycles

  # Environments found in the shapes of the training graphs. docs/environments.md says how.
  irm-inferred: {base: irm, environments: inferred}
  vrex-inferred: {base: vrex, environments: inferred}
  groupdro-inferred: {base: groupdro, environments: inferred}
  gil-inferred: {base: gil, environments: inferred}

  # SP-Motif's base as the environment. Real data has no such label, so tables mark these as oracle rows.
  irm-oracle: {base: irm, environments: base}
  vrex-oracle: {base: vrex, environments: base}
  groupdro-oracle: {base: groupdro, environments: base}

  # Chosen on generator seed 1, by its test scores. The data sets above use seed 0. See docs/results.md.
  recipe:
    base: erm
    <<: &recipe
      model: {backbone: graphconv, layers: 1, width: 32, readout: max, node_cycles: 6, dropout: 0.5}
      training: {epochs: 20, batch_size: 128, weight_decay: 0.1}
  recipe-no-cycles: {base: recipe, model: {node_cycles: null}}
  recipe-mean: {base: recipe, model: {readout: mean}}
  recipe-deep: {base: recipe, model: {layers: 4}}
  recipe-no-decay: {base: recipe, training: {weight_decay: 0}}
  recipe-no-dropout: {base: recipe, model: {dropout: 0}}
  cvg-recipe: {base: cvg, <<: *recipe}
  cvg-recipe-no-decay: {base: cvg-recipe, training: {weight_decay: 0}}
  erm-cycles: {base: erm, model: {node_cycles: 6}}
  erm-sum: {base: erm, model: {readout: sum}}
  erm-max: {base: erm, model: {readout: max}}

  # The ladder: each rung is the one before, with one setting changed.
  node-only: {base: erm, model: {backbone: plain, messages_from: self, normalisation: none, edge_features: false}}
  neighbours-only: {base: node-only, model: {messages_from: neighbours}}
  self-loops: {base: neighbours-only, model: {messages_from: both}}
  mean: {base: self-loops, model: {normalisation: mean}}
  symmetric: {base: mean, model: {normalisation: symmetric}}
  edge-features: {base: symmetric, model: {edge_features: true}}

  erm-batch-norm: {base: erm, model: {batch_norm: true}}
  child-sum: {base: erm, model: {backbone: child-sum-lstm}}
  n-ary: {base: erm, model: {backbone: n-ary-lstm}}
  graph-lstm: {base: erm, model: {backbone: graph-lstm, readout: mean}} # its root does not hear every word

  cvg-printed: {base: cvg, kl: sum, kl_diagonal: true, contrast: printed} # Eqs. 13 and 14 as printed
  cvg-released: {base: cvg, beta_r: 0, beta_g: 0} # cross-entropy alone, as the authors' code trains
  cvg-no-v: {base: cvg, variational: false}
  cvg-no-r: {base: cvg, beta_r: 0}
  cvg-no-vr: {base: cvg-no-v, beta_r: 0}
  cvg-no-g: {base: cvg, beta_g: 0}
  cvg-n10-no-r: {base: cvg-no-r, nodes: 10}
  cvg-n10-no-g: {base: cvg-no-g, nodes: 10}
  cvg-n3-r0.01: {base: cvg, nodes: 3, beta_r: 0.01}
  cvg-n3-r0.1: {base: cvg, nodes: 3, beta_r: 0.1}
  cvg-n3-r1: {base: cvg, nodes: 3, beta_r: 1}
  cvg-n3-r10: {base: cvg, nodes: 3, beta_r: 10}
  cvg-n5-r0.01: {base: cvg, nodes: 5, beta_r: 0.01}
  cvg-n5-r0.1: {base: cvg, nodes: 5, beta_r: 0.1}
  cvg-n5-r1: {base: cvg, nodes: 5, beta_r: 1}
  cvg-n5-r10: {base: cvg, nodes: 5, beta_r: 10}
  cvg-n10-r0.01: {base: cvg, nodes: 10, beta_r: 0.01}
  cvg-n10-r0.1: {base: cvg, nodes: 10, beta_r: 0.1}
  cvg-n10-r1: {base: cvg, nodes: 10, beta_r: 1}
  cvg-n10-r10: {base: cvg, nodes: 10, beta_r: 10}
  cvg-n20-r0.01: {base: cvg, nodes: 20, beta_r: 0.01}
  cvg-n20-r0.1: {base: cvg, nodes: 20, beta_r: 0.1}
  cvg-n20-r1: {base: cvg, nodes: 20, beta_r: 1}
  cvg-n20-r10: {base: cvg, nodes: 20, beta_r: 10}
