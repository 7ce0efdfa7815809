# Variants, which any study can name. docs/datasets.md lists the settings.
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

# Settings that apply only in the shipped studies, and in those based on them.
cora-links: {max_neighbours: 10}
