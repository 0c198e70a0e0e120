import { useEffect, useState, type FormEvent } from 'react';
import { createRoot } from 'react-dom/client';
import { money, total, withMore, without, type Delivery, type Line, type Order, type Product } from './model';
import './style.css';

const TOAST_MS = 2500;

/** What changes by itself. */
function Ticker() {
  const [now, setNow] = useState(() => new Date());
  useEffect(() => {
    const timer = setInterval(() => setNow(new Date()), 1000);
    return () => clearInterval(timer);
  }, []);
  return (
    <div className="ticker">
      <p>{now.toLocaleTimeString()}</p>
      <p>{20 + (now.getTime() % 37)} people are shopping</p>
    </div>
  );
}

function Lines({ lines, onRemove }: { lines: Line[]; onRemove?: (id: string) => void }) {
  return (
    <table className="lines">
      <tbody>
        {lines.map((line) => (
          <tr key={line.id}>
            <td>{line.name}</td>
            <td>{line.quantity}</td>
            <td>{money(line.cents * line.quantity)}</td>
            <td>{onRemove && <button onClick={() => onRemove(line.id)}>Remove</button>}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Total({ cents }: { cents: number }) {
  return (
    <p className="total">
      <span>Total</span> <strong>{money(cents)}</strong>
    </p>
  );
}

function Checkout({ cents, onOrder }: { cents: (express: boolean) => number; onOrder: (to: Delivery) => void }) {
  const [to, setTo] = useState<Delivery>({ name: '', street: '', country: 'Norway', express: false });
  const submit = (event: FormEvent) => {
    event.preventDefault();
    onOrder(to);
  };
  return (
    <form className="delivery" onSubmit={submit}>
      <h1>Delivery</h1>
      <label>
        Full name <input required value={to.name} onChange={(event) => setTo({ ...to, name: event.target.value })} />
      </label>
      <label>
        Street <input required value={to.street} onChange={(event) => setTo({ ...to, street: event.target.value })} />
      </label>
      <label>
        Country{' '}
        <select value={to.country} onChange={(event) => setTo({ ...to, country: event.target.value })}>
          <option>Norway</option>
          <option>Portugal</option>
        </select>
      </label>
      <label>
        <input type="checkbox" onChange={(event) => setTo({ ...to, express: event.target.checked })} /> Express
      </label>
      <Total cents={cents(to.express)} />
      <button>Place order</button>
    </form>
  );
}

function Receipt({ order }: { order: Order }) {
  return (
    <section className="receipt">
      <h1>Thank you</h1>
      <p>
        Order {order.number} was placed on {new Date(order.at).toLocaleString()}.
      </p>
      <p>Reference: {order.reference}</p>
      <p>
        It goes to {order.name}, {order.street}, {order.country}.
      </p>
      <Lines lines={order.lines} />
      <Total cents={order.cents} />
    </section>
  );
}

function Shop() {
  const [path, setPath] = useState('/');
  const [products, setProducts] = useState<Product[]>([]);
  const [lines, setLines] = useState<Line[]>([]);
  const [coupon, setCoupon] = useState('');
  const [percentOff, setPercentOff] = useState(0);
  const [toast, setToast] = useState('');
  const [order, setOrder] = useState<Order>();

  useEffect(() => void fetch('/api/products').then(async (response) => setProducts(await response.json())), []);
  useEffect(() => {
    const timer = toast ? setTimeout(() => setToast(''), TOAST_MS) : undefined;
    return () => clearTimeout(timer);
  }, [toast]);

  function go(to: string) {
    history.pushState(null, '', to);
    setPath(to);
  }
  function add(product: Product) {
    setLines(withMore(lines, product));
    setToast(`Added ${product.name}`);
  }
  function applyCoupon() {
    setPercentOff(coupon === 'SAIL10' ? 10 : 0);
    setToast(coupon === 'SAIL10' ? 'Coupon applied' : 'No such coupon');
  }
  async function placeOrder(to: Delivery) {
    const body = JSON.stringify({ ...to, lines, cents: total(lines, percentOff, to.express) });
    const response = await fetch('/api/orders', { method: 'POST', body });
    if (!response.ok) return setToast('Something went wrong');
    const placed: Order = await response.json();
    setOrder(placed);
    setLines([]);
    go(`/orders/${placed.number}`);
  }

  return (
    <>
      <header className="top">
        <button onClick={() => go('/cart')}>Cart ({lines.reduce((sum, line) => sum + line.quantity, 0)})</button>
        <Ticker />
      </header>
      <main className="page">
        {path === '/' && (
          <>
            <h1>Chandlery</h1>
            <ul className="products">
              {products.map((product) => (
                <li className="product" key={product.id}>
                  <h2>{product.name}</h2>
                  <p>{money(product.cents)}</p>
                  <button onClick={() => add(product)}>Add to cart</button>
                </li>
              ))}
            </ul>
          </>
        )}
        {path === '/cart' && (
          <>
            <h1>Your cart</h1>
            <Lines lines={lines} onRemove={(id) => setLines(without(lines, id))} />
            <input aria-label="Coupon" value={coupon} onChange={(event) => setCoupon(event.target.value)} />
            <button onClick={applyCoupon}>Apply</button>
            <Total cents={total(lines, percentOff)} />
            <button onClick={() => go('/checkout')}>Check out</button>
          </>
        )}
        {path === '/checkout' && (
          <Checkout cents={(express) => total(lines, percentOff, express)} onOrder={placeOrder} />
        )}
        {order && path.startsWith('/orders/') && <Receipt order={order} />}
      </main>
      <div className="toast" role="status">
        {toast}
      </div>
    </>
  );
}

createRoot(document.getElementById('root')!).render(<Shop />);
