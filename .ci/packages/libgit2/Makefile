# Builds one static libgit2, with zlib and the URL parser inside it. Run it in the
# target's own folder, with CC, AR and SOURCES set.
# libgit2's CMake files are not used: they cannot leave out the network code.

HERE := $(dir $(lastword $(MAKEFILE_LIST)))
GIT2 := $(SOURCES)/libgit2

FOLDERS := libgit2 libgit2/streams libgit2/transports libgit2/xdiff util util/allocators util/unix \
	util/hash/sha1dc util/hash/rfc6234
NETWORK := $(addprefix $(GIT2)/src/libgit2/,streams/socket.c transports/git.c transports/http.c \
	transports/httpclient.c transports/ssh.c)
ZLIB := adler32 crc32 deflate inffast inflate inftrees trees zutil
FILES := $(filter-out $(NETWORK),$(wildcard $(FOLDERS:%=$(GIT2)/src/%/*.c))) \
	$(GIT2)/src/util/hash/builtin.c $(GIT2)/src/util/hash/collisiondetect.c \
	$(ZLIB:%=$(SOURCES)/zlib/%.c) $(SOURCES)/http-parser/http_parser.c
OBJECTS := $(FILES:$(SOURCES)/%.c=objects/%.o)

CFLAGS := -O2 -g0 -w -DNDEBUG -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -ffunction-sections -fdata-sections \
	-ffile-prefix-map=$(SOURCES)/= -DSHA1DC_NO_STANDARD_INCLUDES \
	-DSHA1DC_CUSTOM_INCLUDE_SHA1_C='"git2_util.h"' -DSHA1DC_CUSTOM_INCLUDE_UBC_CHECK_C='"git2_util.h"' \
	-I$(HERE) -I$(GIT2)/include -I$(GIT2)/src/libgit2 -I$(GIT2)/src/util -I$(SOURCES)/zlib -I$(SOURCES)/http-parser

# zig leaves an empty object behind when it fails.
.DELETE_ON_ERROR:

libgit2.pc: libgit2.a
	printf '%s\n' 'Name: libgit2' 'Description: libgit2 without network code' 'Version: 1.5.1' \
		'Cflags: -I$(GIT2)/include' 'Libs: -L$(CURDIR) -lgit2' >$@

libgit2.a: $(OBJECTS) objects/offline.o
	rm -f $@
	$(AR) rcs $@ $^

objects/offline.o: $(HERE)offline.c
	$(CC) $(CFLAGS) -c -o $@ $<

objects/%.o: $(SOURCES)/%.c
	mkdir -p $(@D)
	$(CC) $(CFLAGS) -c -o $@ $<
