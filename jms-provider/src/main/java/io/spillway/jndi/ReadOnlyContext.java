package io.spillway.jndi;

import io.spillway.config.Printable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Hashtable;
import java.util.List;
import javax.naming.Binding;
import javax.naming.CompositeName;
import javax.naming.Context;
import javax.naming.Name;
import javax.naming.NameClassPair;
import javax.naming.NameParser;
import javax.naming.NamingEnumeration;
import javax.naming.NamingException;
import javax.naming.NotContextException;
import javax.naming.OperationNotSupportedException;
import org.jspecify.annotations.Nullable;

/** One place in a {@link Namespace}. Only its environment can change, under that table's lock. */
@SuppressWarnings("JdkObsolete") // JNDI's interfaces are written in terms of Hashtable.
final class ReadOnlyContext implements Context {
  private final Namespace namespace;
  private final String prefix;
  private final Hashtable<Object, Object> environment;

  ReadOnlyContext(Namespace namespace, String prefix, Hashtable<?, ?> environment) {
    this.namespace = namespace;
    this.prefix = prefix;
    this.environment = new Hashtable<>(environment);
  }

  @Override
  public Object lookup(String name) throws NamingException {
    return find(name);
  }

  @Override
  public Object lookup(Name name) throws NamingException {
    return find(textOf(name));
  }

  @Override
  public Object lookupLink(String name) throws NamingException {
    return find(name);
  }

  @Override
  public Object lookupLink(Name name) throws NamingException {
    return find(textOf(name));
  }

  @Override
  public NamingEnumeration<NameClassPair> list(String name) throws NamingException {
    return new Listing<>(subcontext(name).bindings().iterator());
  }

  @Override
  public NamingEnumeration<NameClassPair> list(Name name) throws NamingException {
    return new Listing<>(subcontext(textOf(name)).bindings().iterator());
  }

  @Override
  public NamingEnumeration<Binding> listBindings(String name) throws NamingException {
    return new Listing<>(subcontext(name).bindings().iterator());
  }

  @Override
  public NamingEnumeration<Binding> listBindings(Name name) throws NamingException {
    return new Listing<>(subcontext(textOf(name)).bindings().iterator());
  }

  private Object find(String name) throws NamingException {
    Object object = namespace.object(prefix + name);
    return object != null ? object : subcontext(name);
  }

  private ReadOnlyContext subcontext(String name) throws NamingException {
    String fullName = prefix + name;
    if (namespace.isContext(fullName)) {
      return new ReadOnlyContext(namespace, Namespace.prefixOf(fullName), environment);
    }
    if (namespace.object(fullName) == null) {
      throw namespace.notFound(fullName);
    }
    throw new NotContextException(Printable.quote(fullName) + " is an object, and holds no names.");
  }

  private List<Binding> bindings() throws NamingException {
    List<Binding> bindings = new ArrayList<>();
    for (String child : namespace.childrenOf(prefix)) {
      bindings.add(new Binding(child, find(child)));
    }
    return bindings;
  }

  /** Not {@code toString}, which would add quoting that the bound names do not have. */
  private static String textOf(Name name) {
    return String.join("/", Collections.list(name.getAll()));
  }

  @Override
  public NameParser getNameParser(String name) {
    return CompositeName::new;
  }

  @Override
  public NameParser getNameParser(Name name) {
    return CompositeName::new;
  }

  @Override
  public String composeName(String name, String prefix) {
    return name.isEmpty() ? prefix : Namespace.prefixOf(prefix) + name;
  }

  @Override
  public Name composeName(Name name, Name prefix) throws NamingException {
    return ((Name) prefix.clone()).addAll(name);
  }

  @Override
  public String getNameInNamespace() {
    return prefix.isEmpty() ? "" : prefix.substring(0, prefix.length() - 1);
  }

  @Override
  public @Nullable Object addToEnvironment(String key, Object value) {
    return environment.put(key, value);
  }

  @Override
  public @Nullable Object removeFromEnvironment(String key) {
    return environment.remove(key);
  }

  @Override
  public Hashtable<?, ?> getEnvironment() {
    return new Hashtable<>(environment);
  }

  /** Does nothing: applications close a context at once, and go on using what they looked up. */
  @Override
  public void close() {}

  @Override
  public void bind(String name, Object object) throws NamingException {
    throw readOnly();
  }

  @Override
  public void bind(Name name, Object object) throws NamingException {
    throw readOnly();
  }

  @Override
  public void rebind(String name, Object object) throws NamingException {
    throw readOnly();
  }

  @Override
  public void rebind(Name name, Object object) throws NamingException {
    throw readOnly();
  }

  @Override
  public void unbind(String name) throws NamingException {
    throw readOnly();
  }

  @Override
  public void unbind(Name name) throws NamingException {
    throw readOnly();
  }

  @Override
  public void rename(String oldName, String newName) throws NamingException {
    throw readOnly();
  }

  @Override
  public void rename(Name oldName, Name newName) throws NamingException {
    throw readOnly();
  }

  @Override
  public Context createSubcontext(String name) throws NamingException {
    throw readOnly();
  }

  @Override
  public Context createSubcontext(Name name) throws NamingException {
    throw readOnly();
  }

  @Override
  public void destroySubcontext(String name) throws NamingException {
    throw readOnly();
  }

  @Override
  public void destroySubcontext(Name name) throws NamingException {
    throw readOnly();
  }

  private static OperationNotSupportedException readOnly() {
    return new OperationNotSupportedException(
        "This context is read-only. Bind names in its environment, with the keys queue.NAME,"
            + " topic.NAME and connectionFactory.NAME.");
  }
}
