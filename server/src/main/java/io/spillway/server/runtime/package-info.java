/** Puts a broker and its listeners together, and takes them apart again in order. */
@NullMarked
package io.spillway.server.runtime;

import org.jspecify.annotations.NullMarked;
