/** Directories that last for one measurement. */
@NullMarked
package io.spillway.benchmarks.scratch;

import org.jspecify.annotations.NullMarked;
