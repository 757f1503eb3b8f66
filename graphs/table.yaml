oreflow: 1
name: table
help: Learns a class or a number from a table of features, and picks its model by inner cross-validation
params:
  input:  {help: "table, .csv or .xlsx"}
  output: {default: "-", help: "table, .csv, .jsonl or .xlsx"}
nodes:
  rows:  {type: source.table, uri: $input}
  model: {type: classify.lda, in: rows}
  table: {type: sink.table, in: model, path: $output}
learn:
  # On a longer table the candidates are compared on a sample, and only the winner learns from more.
  search_rows: 2000
  # Simplest first, since a tie goes to the earlier. Few, since each is one more chance to win by luck.
  # The row limits bound the time of a fit and of a prediction, however long the table.
  search:
    - {model.type: classify.lda, model.shrinkage: 0}
    - {model.type: classify.lda}
    - {model.type: classify.svm, model.c: [1, 30], model.max_rows: 4000}
    - {model.type: classify.random_forest, model.tree_rows: 5000, model.max_rows: 100000}
    - {model.type: regress.ridge, model.alpha: [0.1, 100]}
    - {model.type: regress.lssvm, model.c: [1, 30], model.max_rows: 2000}
    - {model.type: regress.mlp, model.learning_rate: 0.01, model.decay: 0.03, model.epochs: 150, model.patience: 20, model.max_rows: 20000}
    - {model.type: regress.extra_trees, model.leaf_rows: 2, model.tree_rows: 5000, model.max_rows: 100000}
