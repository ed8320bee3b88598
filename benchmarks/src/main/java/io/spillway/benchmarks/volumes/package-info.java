/** Measures what a stalled or full volume costs the queues of other I/O managers. */
@NullMarked
package io.spillway.benchmarks.volumes;

import org.jspecify.annotations.NullMarked;
