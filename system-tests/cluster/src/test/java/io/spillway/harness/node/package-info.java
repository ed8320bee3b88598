/** Server processes, with a disk and links that the harness can break. */
@NullMarked
package io.spillway.harness.node;

import org.jspecify.annotations.NullMarked;
