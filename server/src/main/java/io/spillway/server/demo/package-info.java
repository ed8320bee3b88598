/** Three nodes on this machine, and the demonstration that kills their leader under load. */
@NullMarked
package io.spillway.server.demo;

import org.jspecify.annotations.NullMarked;
