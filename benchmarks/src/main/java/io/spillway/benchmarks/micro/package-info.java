/** JMH benchmarks of the codec, the tree, the selector and the journal. */
@NullMarked
package io.spillway.benchmarks.micro;

import org.jspecify.annotations.NullMarked;
