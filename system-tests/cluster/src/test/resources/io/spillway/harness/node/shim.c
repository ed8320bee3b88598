/*
 * Preloaded into a node's JVM, so that the harness owns its disk and its links. It works below
 * Java, and so sees the writes of every library. The environment has:
 *
 *   SHIM_DATA    the data directory
 *   SHIM_STATE   a directory on the same volume, which FaultyDisk.java reads and writes
 *   SHIM_ROUTES  pairs such as " 7617:41001 ", to send connections for one port to another
 *
 * Before each change to a data file, what it replaces is appended to STATE/INODE.undo, and a sync
 * discards those records. STATE/INODE is a hard link, which follows the file through renames and
 * keeps its number from being used again. The files STATE/full and STATE/stalled are switches.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <netinet/in.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/uio.h>
#include <unistd.h>

#define REAL(name) ({ \
  static __typeof__(name) *real; \
  real ? real : (real = dlsym(RTLD_NEXT, #name)); })

/* A sync only takes time, since no real power is cut. A crash in this time finds it not done. */
#define SYNC_MICROS 2000
#define TRUNCATION (-1)
#define AT_FILE_POINTER (-1)

/* The start of an undo file. Records lie between two offsets, and a kill cannot tear an update. */
struct header { int64_t start, end, emptied; };

/* Followed by the bytes that the change replaces. */
struct record { int64_t offset, length, old_size, old_bytes; };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void require(int condition, const char *what) {
  if (!condition) {
    perror(what);
    abort();
  }
}

static int in_data(const char *path) {
  const char *data = getenv("SHIM_DATA");
  return data && strncmp(path, data, strlen(data)) == 0;
}

static int is_data(int fd) {
  struct stat file;
  char link[32], path[PATH_MAX] = "";
  if (fstat(fd, &file) != 0 || !S_ISREG(file.st_mode) || file.st_nlink == 0) return 0;
  snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
  return readlink(link, path, sizeof path - 1) > 0 && in_data(path);
}

static int is_on(const char *name) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", getenv("SHIM_STATE"), name);
  return access(path, F_OK) == 0;
}

static void wait_while_stalled(void) {
  while (is_on("stalled")) usleep(20000);
}

static void state_path(char *path, int fd, const char *suffix) {
  struct stat file;
  require(fstat(fd, &file) == 0, "shim: fstat");
  snprintf(path, PATH_MAX, "%s/%lu%s", getenv("SHIM_STATE"), (unsigned long) file.st_ino, suffix);
}

static int open_undo(int fd, struct header *header) {
  char path[PATH_MAX];
  state_path(path, fd, ".undo");
  int undo = REAL(open64)(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  require(undo >= 0, "shim: open the undo file");
  if (pread(undo, header, sizeof *header, 0) != sizeof *header) {
    *header = (struct header) {sizeof *header, sizeof *header, 0};
  }
  return undo;
}

static void close_undo(int undo, const struct header *header) {
  require(REAL(pwrite64)(undo, header, sizeof *header, 0) == sizeof *header, "shim: write");
  close(undo);
}

static void save(int fd, struct record record) {
  char self[32], link[PATH_MAX];
  snprintf(self, sizeof self, "/proc/self/fd/%d", fd);
  state_path(link, fd, "");
  linkat(AT_FDCWD, self, AT_FDCWD, link, AT_SYMLINK_FOLLOW);

  ssize_t size = sizeof record + record.old_bytes;
  char *bytes = calloc(1, size);
  memcpy(bytes, &record, sizeof record);
  if (record.old_bytes > 0) {
    /* The caller's descriptor may be only for writing. */
    int reader = REAL(open64)(self, O_RDONLY | O_CLOEXEC);
    require(pread(reader, bytes + sizeof record, record.old_bytes, record.offset) >= 0, "shim: read");
    close(reader);
  }
  struct header header;
  int undo = open_undo(fd, &header);
  require(REAL(pwrite64)(undo, bytes, size, header.end) == size, "shim: write");
  header.end += size;
  close_undo(undo, &header);
  free(bytes);
}

/* Takes the lock and saves what a change will replace. Returns 0 if there is no room for it. */
static int begin_change(int fd, int64_t offset, int64_t length) {
  struct stat file;
  wait_while_stalled();
  pthread_mutex_lock(&lock);
  require(fstat(fd, &file) == 0, "shim: fstat");
  if (offset == AT_FILE_POINTER) {
    offset = fcntl(fd, F_GETFL) & O_APPEND ? file.st_size : lseek(fd, 0, SEEK_CUR);
  }
  if (length > 0 && offset + length > file.st_size && is_on("full")) {
    pthread_mutex_unlock(&lock);
    errno = ENOSPC;
    return 0;
  }
  int64_t rest = file.st_size > offset ? file.st_size - offset : 0;
  save(fd, (struct record) {offset, length, file.st_size,
                            length == TRUNCATION || length > rest ? rest : length});
  return 1;
}

/* Only what was written before the sync began is safe. */
static int sync_data(int fd) {
  struct header before, after;
  pthread_mutex_lock(&lock);
  close(open_undo(fd, &before));
  pthread_mutex_unlock(&lock);

  usleep(SYNC_MICROS);
  wait_while_stalled();

  pthread_mutex_lock(&lock);
  int undo = open_undo(fd, &after);
  if (after.emptied == before.emptied && after.start < before.end) after.start = before.end;
  if (after.start == after.end) {
    after = (struct header) {sizeof after, sizeof after, after.emptied + 1};
  }
  close_undo(undo, &after);
  pthread_mutex_unlock(&lock);
  return 0;
}

static ssize_t end_change(int fd, ssize_t result) {
  int error = errno;
  pthread_mutex_unlock(&lock);
  if (fcntl(fd, F_GETFL) & O_DSYNC) sync_data(fd);
  errno = error;
  return result;
}

#define CHANGE(fd, offset, length, call) \
  (!is_data(fd) ? (call) : begin_change(fd, offset, length) ? end_change(fd, call) : -1)

ssize_t write(int fd, const void *bytes, size_t length) {
  return CHANGE(fd, AT_FILE_POINTER, length, REAL(write)(fd, bytes, length));
}

ssize_t pwrite64(int fd, const void *bytes, size_t length, off64_t offset) {
  return CHANGE(fd, offset, length, REAL(pwrite64)(fd, bytes, length, offset));
}

ssize_t writev(int fd, const struct iovec *pieces, int count) {
  int64_t length = 0;
  for (int i = 0; i < count; i++) length += pieces[i].iov_len;
  return CHANGE(fd, AT_FILE_POINTER, length, REAL(writev)(fd, pieces, count));
}

ssize_t sendfile64(int to, int from, off64_t *offset, size_t length) {
  return CHANGE(to, AT_FILE_POINTER, length, REAL(sendfile64)(to, from, offset, length));
}

ssize_t copy_file_range(int from, off64_t *in, int to, off64_t *out, size_t length, unsigned flags) {
  return CHANGE(to, out ? *out : AT_FILE_POINTER, length,
                REAL(copy_file_range)(from, in, to, out, length, flags));
}

int ftruncate64(int fd, off64_t size) {
  return CHANGE(fd, size, TRUNCATION, REAL(ftruncate64)(fd, size));
}

int fsync(int fd) { return is_data(fd) ? sync_data(fd) : REAL(fsync)(fd); }

int fdatasync(int fd) { return is_data(fd) ? sync_data(fd) : REAL(fdatasync)(fd); }

/* O_TRUNC is a change too. */
int open64(const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  if (!(flags & O_TRUNC) || !in_data(path)) return REAL(open64)(path, flags, mode);
  int fd = REAL(open64)(path, flags & ~O_TRUNC, mode);
  require(fd < 0 || ftruncate64(fd, 0) == 0, "shim: truncate");
  return fd;
}

int open(const char *path, int flags, ...) __attribute__((alias("open64")));

int statvfs64(const char *path, struct statvfs64 *volume) {
  int result = REAL(statvfs64)(path, volume);
  if (result == 0 && in_data(path) && is_on("full")) volume->f_bavail = volume->f_bfree = 0;
  return result;
}

/* The port lies at the same offset in the addresses of IPv4 and IPv6. */
int connect(int fd, __CONST_SOCKADDR_ARG target, socklen_t length) {
  const char *routes = getenv("SHIM_ROUTES");
  int family = target.__sockaddr__->sa_family;
  struct sockaddr_in6 routed;
  if (routes && (family == AF_INET || family == AF_INET6) && length <= sizeof routed) {
    char key[16];
    memcpy(&routed, target.__sockaddr__, length);
    snprintf(key, sizeof key, " %d:", ntohs(routed.sin6_port));
    const char *route = strstr(routes, key);
    if (route) {
      routed.sin6_port = htons(atoi(route + strlen(key)));
      return REAL(connect)(fd, (struct sockaddr *) &routed, length);
    }
  }
  return REAL(connect)(fd, target, length);
}
