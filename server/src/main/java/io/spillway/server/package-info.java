/** Lets an application open its embedded broker to clients in other processes. */
@NullMarked
package io.spillway.server;

import org.jspecify.annotations.NullMarked;
