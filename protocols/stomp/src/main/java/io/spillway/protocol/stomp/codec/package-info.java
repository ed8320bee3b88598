/** STOMP's frames as bytes, with a limit on every size. It knows nothing of the broker. */
@NullMarked
package io.spillway.protocol.stomp.codec;

import org.jspecify.annotations.NullMarked;
