export type Product = { id: string; name: string; cents: number };
export type Line = Product & { quantity: number };
export type Delivery = { name: string; street: string; country: string; express: boolean };
export type Order = Delivery & { lines: Line[]; cents: number; number: number; reference: string; at: number };

const EXPRESS_CENTS = 1200;

export const money = (cents: number) => `$${(cents / 100).toFixed(2)}`;

export function total(lines: Line[], percentOff: number, express = false): number {
  const goods = lines.reduce((sum, line) => sum + line.cents * line.quantity, 0);
  return Math.round((goods * (100 - percentOff)) / 100) + (express ? EXPRESS_CENTS : 0);
}

export function withMore(lines: Line[], product: Product): Line[] {
  if (!lines.some((line) => line.id === product.id)) return [...lines, { ...product, quantity: 1 }];
  return lines.map((line) => (line.id === product.id ? { ...line, quantity: line.quantity + 1 } : line));
}

export const without = (lines: Line[], id: string) => lines.filter((line) => line.id !== id);
