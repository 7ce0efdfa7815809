description: The candidates of `graphshift fit` on Molhiv's official split, to be chosen on validation.
datasets: [molhiv]
methods: [forest, forest-leaf-2, gp, boosting, ensemble, ensemble-with-forest]
seeds: 3
method_settings:
  ensemble: {members: [gp, boosting]}
