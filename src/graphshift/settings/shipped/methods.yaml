# docs/methods.md and docs/cvg.md list the settings. `per_dataset` names a data set, or the base of several.

# Settings that apply only in the shipped studies, and in those based on them.
cvg:
  per_dataset:
    spmotif: &cvg-on-motifs {edge_prior: 0.7, classifier_width: 64}
    spmotif-cor: *cvg-on-motifs
    good-motif: *cvg-on-motifs
attention: {keep_backbone: true} # GAT layers cannot count
asap:
  per_dataset: &ratios # the share of each graph that is kept, as DIR's authors set it
    spmotif: {ratio: 0.25}
    spmotif-cor: {ratio: 0.25}
    mnist75sp: {ratio: 0.8}
    graph-sst2: {ratio: 0.6}
    molhiv: {ratio: 0.8}
    good-hiv: {ratio: 0.8}
# On SP-Motif these three lose the motif at that share, or with a shallow selector. Chosen on validation.
topk:
  per_dataset:
    <<: *ratios
    spmotif: &topk-on-motifs {ratio: 0.6, selector_layers: 4}
    spmotif-cor: *topk-on-motifs
dir:
  per_dataset:
    <<: *ratios
    spmotif: &dir-on-motifs {ratio: 0.6, selector_layers: 4, scorer: inner-product}
    spmotif-cor: *dir-on-motifs
    good-motif: *dir-on-motifs
gil:
  per_dataset:
    <<: *ratios
    spmotif: &gil-on-motifs {ratio: 0.6, selector_layers: 4, passes_embeddings: true}
    spmotif-cor: *gil-on-motifs
ciga: # as in its authors' code
  detach_hinge: true
  per_dataset:
    spmotif: &ciga-on-motifs
      ratio: 0.25
      alpha: 4
      beta: 2
      selector_layers: 3
      model: &ciga-network {backbone: ogb-gcn, layers: 3, width: 32, last_relu: false}
    spmotif-cor: *ciga-on-motifs
    mnist75sp: {ratio: 0.8, alpha: 16, beta: 16}
    graph-sst2: {ratio: 0.8, alpha: 4, beta: 2}
    molhiv: &ciga-on-molecules {ratio: 0.8, alpha: 4, beta: 1}
    good-hiv: *ciga-on-molecules
    good-motif: {ratio: 0.6, alpha: 0.5, selector_layers: 3} # as in study `paper`, where it also shares the network
gsat:
  per_dataset:
    mnist75sp: {attend_to: nodes, decay_epochs: 30}
    molhiv: &gsat-on-molecules {attend_to: nodes, decay_epochs: 20}
    good-hiv: *gsat-on-molecules
gsn:
  per_dataset:
    mnist75sp: {max_cycle: 4} # these graphs are dense
    graph-sst2: {max_cycle: 3, paths: true} # trees have no cycles
# GOOD gives its training graphs' environments to every method. The other values are those of each method's authors.
irm: &given-environments
  per_dataset:
    good-motif: &given {environments: environment}
    good-hiv: *given
vrex: *given-environments
groupdro: *given-environments
dann: *given-environments
coral: *given-environments
mixup:
  per_dataset:
    good-motif: {alpha: 0.4}
    good-hiv: {alpha: 2}
leci:
  per_dataset:
    good-motif: {<<: *given, label_strength: 10, environment_strength: 10}
    good-motif-size-covariate: &leci-on-sizes {label_strength: 0.1, environment_strength: 0.3, cools: true}
    good-motif-size-concept: *leci-on-sizes
    good-hiv: {<<: *given, label_strength: 0.1, environment_strength: 0.01, feature_strength: 0.1, beta: 1}
    good-hiv-size-covariate: &leci-on-atom-counts {label_strength: 1, environment_strength: 0.1}
    good-hiv-size-concept: *leci-on-atom-counts
grea:
  per_dataset:
    molhiv: {ratio: 0.1}
    good-hiv: {ratio: 0.1}
prune-edges:
  per_dataset:
    good-motif: {size_cost: lopsided} # with the paper's form, the training loss often stalls near chance
    good-hiv: {ratio: 0.75, tail: 0.5}

# Variants, which any study can name.

# What CIGA's network on SP-Motif achieves without CIGA.
erm-ogb-gcn: {base: erm, model: *ciga-network}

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
cvg-sizes:
  base: cvg
  grid: {nodes: [3, 5, 10, 20], beta_r: [0.01, 0.1, 1, 10]}
  names: cvg-n{nodes}-r{beta_r}
forest-leaf-2: {base: forest, min_leaf: 2}
ensemble-with-forest: {base: ensemble, members: [gp, boosting, forest]}
