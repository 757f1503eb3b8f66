oreflow: 1
name: table-efficiency
help: Adds yield, recovery and efficiency to a sheet of feed, concentrate and tailings grades
params:
  input:  {help: "table, .csv or .xlsx"}
  output: {default: "-", help: "table, .csv or .xlsx"}
nodes:
  rows:    {type: source.table, uri: $input}
  balance: {type: features.efficiency, in: rows}
  table:   {type: sink.table, in: [rows, balance], path: $output}
