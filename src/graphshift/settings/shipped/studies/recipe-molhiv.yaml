description: The recipe, and its cycle counts alone, on molecules, where nobody planted a motif.
datasets: [molhiv]
methods: [erm, erm-cycles, recipe, recipe-no-decay]
seeds: 3
training: {epochs: 10, sampling: class-balanced}
