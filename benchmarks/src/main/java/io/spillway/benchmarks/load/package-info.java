/** What runs inside a trial's JVM: traffic through the JMS API alone, and the bare disk. */
@NullMarked
package io.spillway.benchmarks.load;

import org.jspecify.annotations.NullMarked;
