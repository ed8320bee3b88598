/** Starts each broker at equal durability. Every setting that differs from a default is here. */
@NullMarked
package io.spillway.benchmarks.provider;

import org.jspecify.annotations.NullMarked;
