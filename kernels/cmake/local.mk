CMAKE_PACKAGE = %D%/gpusmmConfig.cmake %D%/gpusmmConfigVersion.cmake
EXTRA_DIST += $(CMAKE_PACKAGE:=.in)
CLEANFILES += $(CMAKE_PACKAGE)

# Made here rather than by configure, which would leave ${prefix} in the folders' names.
$(CMAKE_PACKAGE): %: %.in Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && sed -e 's|@LIBDIR[@]|$(libdir)|; s|@INCLUDEDIR[@]|$(includedir)|' \
		-e 's|@VERSION[@]|$(VERSION)|' $< >$@.tmp && mv $@.tmp $@

if HAVE_CUDA
cmakedir = $(libdir)/cmake/gpusmm
cmake_DATA = $(CMAKE_PACKAGE)
endif
