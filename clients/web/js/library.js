// The library, by its address on the service. library.d.ts tells the type checker where it is here.

export * from "../../sdk/vingtun.js";
