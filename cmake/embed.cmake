# Writes OUTPUT, a C file that holds each of FILES under its path in the source tree.
set(arrays "")
set(table "")
foreach(path IN LISTS FILES)
  string(MAKE_C_IDENTIFIER "${path}" name)
  file(READ "${path}" hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  string(APPEND arrays "static const unsigned char ${name}[] = {${bytes}0};\n")
  string(APPEND table "    {\"${path}\", (const char *)${name}},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"audit/model/embedded.h\"\n${arrays}"
     "const struct embedded_file embedded_files[] = {\n${table}    {0, 0},\n};\n")
