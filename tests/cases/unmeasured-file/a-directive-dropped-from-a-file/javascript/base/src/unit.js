"use client";

export const count = () => 0;
