/** The exceptions with which the broker refuses a call. */
@NullMarked
package io.spillway.broker.error;

import org.jspecify.annotations.NullMarked;
