/**
 * Advisory topics. {@link Advisories} hears what happens in the broker, and {@link Publisher} turns
 * that into messages on a thread of its own, while anybody subscribes.
 */
@NullMarked
package io.spillway.broker.advisory;

import org.jspecify.annotations.NullMarked;
