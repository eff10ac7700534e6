# Writes OUTPUT, a source that names the commit of ROOT. An unchanged one is left alone, so nothing is rebuilt.
set(commit "$Format:%H$") # `git archive` fills this in.
if(EXISTS ${ROOT}/.git)
  execute_process(COMMAND git describe --always --dirty --abbrev=40 --exclude=* WORKING_DIRECTORY ${ROOT}
                  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(NOT commit MATCHES "^[0-9a-f]+(-dirty)?$")
  set(commit unknown)
endif()
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT [[
#include "driver/driver.hpp"

std::string paraiso::driver::commit() { return "@commit@"; }
]] @ONLY)
