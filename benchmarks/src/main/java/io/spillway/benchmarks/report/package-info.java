/** Gathers the figures of all rounds, and writes them as a table and a chart. */
@NullMarked
package io.spillway.benchmarks.report;

import org.jspecify.annotations.NullMarked;
