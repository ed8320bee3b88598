/** The commit log: the one interface through which the broker makes a change durable. */
@NullMarked
package io.spillway.broker.log;

import org.jspecify.annotations.NullMarked;
