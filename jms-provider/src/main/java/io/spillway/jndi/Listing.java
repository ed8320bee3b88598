package io.spillway.jndi;

import java.util.Iterator;
import javax.naming.NamingEnumeration;

/** A list in the form that JNDI returns it. Owned by the caller's thread. */
record Listing<T>(Iterator<? extends T> items) implements NamingEnumeration<T> {

  @Override
  public boolean hasMore() {
    return items.hasNext();
  }

  @Override
  public T next() {
    return items.next();
  }

  @Override
  public boolean hasMoreElements() {
    return hasMore();
  }

  @Override
  public T nextElement() {
    return next();
  }

  @Override
  public void close() {}
}
