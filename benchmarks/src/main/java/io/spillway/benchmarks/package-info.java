/** Runs each workload on each provider in turn, every trial in fresh JVMs and a fresh directory. */
@NullMarked
package io.spillway.benchmarks;

import org.jspecify.annotations.NullMarked;
