# Writes OUTPUT, a source that holds the names and texts of the files in the folder PAGE.
file(GLOB_RECURSE names RELATIVE ${PAGE} ${PAGE}/*.html ${PAGE}/*.css ${PAGE}/*.js ${PAGE}/*.svg)
set(source "extern \"C\" const char oreflow_embedded_page[] =\n")
foreach(name IN LISTS names)
  file(READ ${PAGE}/${name} text)
  string(APPEND source "\"${name}\\0\" R\"embedded(${text})embedded\" \"\\0\"\n")
endforeach()
file(WRITE ${OUTPUT} "${source};\n")
